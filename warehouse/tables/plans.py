"""What `plan` produced. Money is in the currency of the treatments file, at the prices of its own year."""

from warehouse.tables.declare import Column, count, flag, integer, number, table, text
from warehouse.tables.results import run_id, section_id
from warehouse.units import BY_MEASURE


def scenario() -> Column:
    return integer("scenario", "Scenario within the run; 1 is the plan itself")


def year() -> Column:
    return integer("year", "Calendar year. Work is done before that year's survey")


def measure() -> Column:
    return text("measure", "The measure that the plan aims at, or overall")


def cost() -> Column:
    return number("cost", "Cost, at the prices of the year of the work")


def benefit() -> Column:
    return number(
        "benefit",
        "Expected lane length kept in Good, summed over the years, those after the plan too. Poor counts extra",
        "km",
    )


def lane_km() -> Column:
    return number("lane_km", "Lane length treated", "km")


table(
    "results.scenario",
    "Each programme that a plan worked out: the best and worst-first for each budget, and no work",
    [run_id(), scenario()],
    [
        text("strategy", "best, worst first or no work"),
        number("budget", "Money for each year; its mean, where the years differ"),
        measure(),
        cost(),
        benefit(),
        number("gap", "Proven: no programme within the rules gains more than this share more, 0 to 1"),
        number("least_budget", "For a target, a level budget below which it provably cannot be met"),
    ],
)

table(
    "results.scenario_year",
    "Spending and condition in each year of a scenario. It starts with the base year, before any work",
    [run_id(), scenario(), year()],
    [
        number("budget", "Money for the year"),
        cost(),
        count("sections", "Sections treated"),
        lane_km(),
        number("good", "Share of the network that is Good, 0 to 1"),
        number("fair", "Share that is Fair"),
        number("poor", "Share that is Poor"),
        number("good_lower", "Lower end of the 90% range of the share that is Good"),
        number("good_upper", "Upper end of that range"),
        number("poor_lower", "Lower end of the 90% range of the share that is Poor"),
        number("poor_upper", "Upper end of that range"),
    ],
)

table(
    "results.scenario_work",
    "Each treatment of each section in a scenario",
    [run_id(), scenario(), section_id(), year()],
    [
        text("treatment", "Name of the treatment"),
        cost(),
        benefit(),
        integer("project", "Adjoining sections with the same treatment in the same year share a number"),
        text("route", "Route"),
        number("begin_m", "Where the section begins on its route", "m"),
        number("end_m", "Where it ends", "m"),
        lane_km(),
        flag("committed", "Whether the work was committed, and not chosen"),
        text("measure", "The measure of value_without and value_with: the plan's aim, or iri for overall"),
        number("value_without", "The forecast for that year without this treatment", BY_MEASURE),
        number("value_with", "The forecast with it", BY_MEASURE),
        text("rating_without", "Good, Fair or Poor by the plan's aim, in that year without this treatment"),
        text("rating_with", "The rating with it"),
        number("poor_without", "Probability of Poor in that year without this treatment"),
        number("poor_with", "Probability of Poor with it"),
        text("effect_source", "Where the treatment's effect on that measure comes from"),
    ],
    indexed=False,
)

table(
    "results.plan_option",
    "For each section of a plan and each treatment: the best sequence that starts with it, and what became of it",
    [
        run_id(),
        section_id(),
        text("treatment", "The first treatment; null where the section was open to none"),
    ],
    [
        flag("chosen", "Whether the plan has this sequence"),
        text("sequence", "Its years and treatments"),
        number("cost", "Its cost for the whole stretch that is planned as one with the section"),
        number("benefit", "Its benefit for that stretch", "km"),
        number(
            "benefit_elsewhere", "What the same money gains on the roads that only just got their work", "km"
        ),
        text("reason", "Why it was chosen, or was not"),
    ],
    indexed=False,
)

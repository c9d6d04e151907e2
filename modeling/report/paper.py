"""What the studies' parts share: our scores beside the published ones, and the workbench's figures."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import models, style
from modeling.report.blocks import Block, Table, Tile, Tiles
from modeling.report.models import Target

SIDES = {"sites": "unseen sites", "rows": "random rows", "paper": "published"}
WHY_TWO = "Scores on unseen sites tell what to expect on a new road. The paper held out random rows."


def workbench(found: Target, published: float) -> Iterator[Block]:
    yield from models.scores(found, None if pd.isna(published) else published)
    yield from models.errors(found)
    yield from models.importance(found)
    yield from models.tuning(found)


def beside(found: Target, rows: pd.DataFrame) -> Iterator[Block]:
    """`rows` has a model, and its r2 and mae under each of SIDES."""
    ours = rows[rows["model"] == found.best]
    if len(ours):
        scores = {"sites": ours["r2_sites"].iloc[0], "rows": ours["r2_rows"].iloc[0]}
        tiles = [
            Tile(f"{r2:.2f}", f"R² on {SIDES[side]}: {found.name_of(found.best)}")
            for side, r2 in scores.items()
            if pd.notna(r2)
        ]
        if pd.notna(published := rows["r2_paper"].max()):
            tiles.append(Tile(f"{published:.2f}", "Best R² published"))
        baseline = found.scores[found.scores["baseline"]].iloc[0]
        tiles.append(Tile(f"{baseline['r2']:.2f}", f"R² of the baseline: {found.name_of(baseline['model'])}"))
        yield Tiles(tiles)
    scored = {"r2": "R²", "mae": style.with_unit("MAE", found.unit)}
    headers = {
        f"{key}_{side}": f"{name}, {words}" for key, name in scored.items() for side, words in SIDES.items()
    }
    decimals = dict.fromkeys(headers, 3) | dict.fromkeys(
        rows.filter(like="mae_"), 2 + int(rows["mae_sites"].min() < 1)
    )
    table = (
        rows.assign(Model=rows["model"].map(found.name_of))
        .round(decimals)[["Model", *headers]]
        .rename(columns=headers)
    )
    yield Table("Ours beside the published scores", "MAE is the mean absolute error.", table)

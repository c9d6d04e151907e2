"""Files into the warehouse.

`files` finds sheets of rows. `ltpp` or a `mapping` says which table each one feeds. `staging` types and
checks the cells, `merging` settles the rows against each other and the stored ones, and `ledger` counts them.
`journal` notes what changed, so that `corrections` can replace a file and `unloading` can take a load back.
"""

from warehouse.loading.drafting import draft_mapping
from warehouse.loading.job import load
from warehouse.loading.section_lists import read_section_dates, read_work
from warehouse.loading.unloading import loads, unload

__all__ = ["draft_mapping", "load", "loads", "read_section_dates", "read_work", "unload"]

"""Family curves: the imbalance study's S-curve of condition against age."""

from modeling.curves.scurve import SCurve

__all__ = ["SCurve"]

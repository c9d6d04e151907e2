"""What work does to a road, stated against the curve that the road would follow without it."""

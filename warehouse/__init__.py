"""The DuckDB warehouse: its tables and views, and moving rows in and out."""

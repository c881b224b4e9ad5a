import pandas as pd


def cells(table):
    """A frame as lists, with None for every kind of missing value."""
    return {name: [None if pd.isna(x) else x for x in table[name]] for name in table}

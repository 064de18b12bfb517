"""The `statistical` policy, and the intervals that every policy reports.

`methods` holds the textbook formulas and `estimates` applies them to a side's trials. `analysis`
is one look at the evidence, `looks` says which trials a look may see, and `decision` puts those
together. `forecast` says what an undecided verdict needs, and `sentences` says it all in words.
"""

"""From the places and options that a user gives to the grid of runs that they mean.

`commands` has a function for each command, which takes its `filters` through these steps:

1.  Failed `attempts` and `copies` go. `pooling` gathers each model's reruns for --pool.
2.  `tasks`: --task keeps the sources of one task, or of a list.
3.  `models`: one run stands for each model: its focus, or else a stand-in.
4.  `companions`: the model's other tasks go with that run.
5.  `texts`: --run keeps those that it fits.
6.  `parts`: calls that did different questions of one run are joined.
7.  `reruns`: runs that repeat each other are grouped, and one is preferred.
8.  `columns`: each such group becomes a column of the grid.
9.  `left_out`: findings say what is in no column.
10. `candidates` or `series`: the columns become a baseline and its candidates, or checkpoints.
    For a ranking, the `strays` go.
11. `names`: each --name goes to its column.
12. `rows`: a task gets one name in all columns.
13. `filling`: each cell gets a `chosen` run.
14. `scorings`: each run learns which filter and metric to read.
15. `trimming`: what the command has no use for is taken out.
16. `unjudged`: for a gate, warnings tell of each run that all this has passed over.

Before these, `totals` splits a stored total whose tasks the other places have apart.

`offer` takes steps 2 to 4, and `shortlist` steps 1 to 9. Where the user has to choose, `menu` lists
the choices. `inventory` lists every call for `runs`, and `reading` reads a grid. After
that, `stand_ins` tells which runs must be read again, by another score.
"""

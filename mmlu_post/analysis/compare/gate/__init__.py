"""Whether a candidate may ship. A gate passes only what it has ruled out.

`judge` gathers a ruling from each rule that the user's limits call for: `evidence`, `drops`,
`worse`, `changes` and `recovery`. The worst ruling is the gate's status.
"""

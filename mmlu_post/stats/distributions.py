"""Quantiles and tails. SciPy is imported on use, since a sound run's audit needs none of it."""

from statistics import NormalDist


def critical_z(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def critical_t(confidence: float, df: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + confidence) / 2))


def t_with_p(p: float, df: float) -> float:
    """The inverse of `student_p`. It stays exact where 1 − p would round to 1."""
    from scipy.special import stdtrit

    return -float(stdtrit(df, p / 2))


def student_p(t: float, df: float) -> float:
    """Two-sided."""
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(t)))


def lower_tail(hits: int, n: int, p: float) -> float:
    """The binomial P(X ≤ hits)."""
    from scipy.special import bdtr

    return float(bdtr(hits, n, p)) if hits >= 0 else 0.0

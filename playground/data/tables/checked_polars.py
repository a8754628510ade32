"""Polars, or a clear refusal on a processor where its usual build would crash the process."""

import warnings

from playground.errors import InputError

# Polars warns of this just before it loads its machine code.
warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
try:
    import polars as pl
except RuntimeWarning:
    raise InputError(
        "Tables cannot be read yet, because this processor lacks instructions that Polars uses, "
        'such as AVX2. Run `pip install "polars[rtcompat]"`, and start again.'
    ) from None

__all__ = ["pl"]

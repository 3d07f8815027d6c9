__version__ = "0.4.0"

# Of every JSON and parquet file that we write. Raise it only with a migration in readers/stored.py.
SCHEMA_VERSION = 1
FILE_HEADER = {"schema_version": SCHEMA_VERSION, "generator": f"mmlu-post {__version__}"}

"""Checks TOML files against a JSON Schema: validate.py SCHEMA FILE..."""

import json
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator


def main(schema_file: str, *files: str) -> int:
    schema = json.loads(Path(schema_file).read_text())
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    faults = [
        f"{file}: {error.message}"
        for file in files
        for error in validator.iter_errors(tomllib.loads(Path(file).read_text()))
    ]
    print("\n".join(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

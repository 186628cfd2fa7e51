"""Why a pair scored as it did."""

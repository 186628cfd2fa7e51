"""An index that can be edited, searched and saved."""

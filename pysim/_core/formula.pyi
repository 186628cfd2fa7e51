from pysim._core.fusion import Fusion

CONFLICT_NAMES: tuple[str, ...]

class Formula:
    fusion: Fusion
    def __init__(self, fusion: Fusion, settings: object) -> None: ...

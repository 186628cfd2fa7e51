class Thesaurus:
    size: int

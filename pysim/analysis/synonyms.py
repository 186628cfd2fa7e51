"""Users' synonyms. Groups that share a word are one group."""

from collections.abc import Iterable, Iterator

LARGEST_GROUP = 100
_SHOWN_LINKS = 8


def _chains(groups: Iterable[Iterable[str]]) -> Iterator[dict[str, str]]:
    """Each joined group, as its words from the nearest to the furthest, with the word that each was reached from."""
    holders: dict[str, list[list[str]]] = {}
    for group in map(list, groups):
        for word in group:
            holders.setdefault(word, []).append(group)
    for first in list(holders):
        if first not in holders:
            continue
        reached, queue = {first: ""}, [first]
        for word in queue:
            for group in holders.pop(word):
                new = [other for other in group if other not in reached]
                reached.update(dict.fromkeys(new, word))
                queue += dict.fromkeys(new)
                group.clear()  # its other words need not read it again
        yield reached


def joined(groups: Iterable[Iterable[str]]) -> list[list[str]]:
    return list(map(list, _chains(groups)))


def check_sizes(groups: Iterable[Iterable[str]]) -> None:
    """In a thesaurus, words of several senses chain the groups together until 买 equals 卖."""
    for reached in _chains(groups):
        if len(reached) > LARGEST_GROUP:
            chain = [next(reversed(reached))]
            while reached[chain[-1]]:
                chain.append(reached[chain[-1]])
            shown = chain if len(chain) <= _SHOWN_LINKS else [*chain[: _SHOWN_LINKS - 1], "…", chain[-1]]
            raise ValueError(
                f"the synonyms chain {len(reached):,} words into one group, as in {' = '.join(reversed(shown))}, and "
                f"the limit is {LARGEST_GROUP}; a thesaurus belongs in --cilin, or thesaurus=Cilin.load(path)"
            )

"""A fitted threshold, with the ceiling that keeps plain contradictions under it."""

from dataclasses import replace

from pysim.scoring.recipe import Recipe
from pysim.scoring.settings import SIMILARITY, By

_CEILING = 0.9  # of the threshold


def with_threshold(recipe: Recipe, threshold: float, by: By) -> Recipe:
    """Labels may call for a threshold under what 可以还款 scores against 不可以还款, so such pairs are held lower."""
    settings = recipe.settings.changed(threshold=threshold)
    finds_contradictions = settings.negation_penalty or settings.antonym_penalty or settings.number_penalty
    if by == SIMILARITY and finds_contradictions:
        settings = settings.changed(contradiction_ceiling=_CEILING * threshold)
    return replace(recipe, settings=settings, fitted_for=by)

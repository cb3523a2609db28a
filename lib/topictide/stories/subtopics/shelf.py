"""A fixed number of places for the models of a feed's stories."""

from typing import NamedTuple

import numpy as np

from topictide.stories.compiled import step
from topictide.stories.contracts import NONE
from topictide.stories.subtopics.compiled import routine
from topictide.stories.subtopics.learning import Model, merge, new_model
from topictide.stories.subtopics.settings import Rules

# A story has a lane for each sentiment, or only the first. A place with no documents is free.
LANES = 3
PLACE = np.dtype(
    [(name, "i8") for name in ("story", "lane", "documents", "topics", "start", "length")] + [("eta", "f8")]
)


class Shelf(NamedTuple):
    places: np.ndarray
    alphas: np.ndarray  # a row for each place
    weights: np.ndarray  # those of earlier batches, then `model_weights` for each place, to be written
    place_of: np.ndarray  # by story and lane, or NONE
    background: np.ndarray  # the whole feed's use of terms


@routine
def load(shelf: Shelf, story: int, lane: int, rules: Rules) -> Model:
    number = shelf.place_of[story, lane]
    if number == NONE:
        return new_model(rules)
    place = shelf.places[number]
    weights = shelf.weights[place.start : place.start + place.length]
    return Model(weights, shelf.alphas[number][: place.topics], place.eta, place.documents)


@step
def drop(shelf: Shelf, story: int, lane: int) -> None:
    if shelf.place_of[story, lane] != NONE:
        shelf.places[shelf.place_of[story, lane]].documents = 0
        shelf.place_of[story, lane] = NONE


@step
def store(shelf: Shelf, story: int, lane: int, model: Model, rules: Rules) -> None:
    """On a full shelf, the model that has seen the fewest documents makes way."""
    places, number = shelf.places, shelf.place_of[story, lane]
    if number == NONE:
        number = 0
        for other in range(len(places)):
            if places[other].documents < places[number].documents:
                number = other
        if places[number].documents:
            drop(shelf, places[number].story, places[number].lane)
        shelf.place_of[story, lane] = number
    place = places[number]
    place.story, place.lane, place.documents, place.eta = story, lane, model.documents, model.eta
    place.start = len(shelf.weights) - (number + 1) * rules.model_weights
    place.topics, place.length = len(model.alpha), len(model.weights)
    for topic, value in enumerate(model.alpha):
        shelf.alphas[number, topic] = value
    for at in range(len(model.weights)):
        shelf.weights[place.start + at] = model.weights[at]


@step
def documents_learnt(shelf: Shelf, story: int) -> int:
    total = 0
    for lane in range(LANES):
        if shelf.place_of[story, lane] != NONE:
            total += shelf.places[shelf.place_of[story, lane]].documents
    return total


@routine
def join(shelf: Shelf, source: int, target: int, rules: Rules) -> None:
    """Give one story's models to another."""
    for lane in range(LANES):
        number = shelf.place_of[source, lane]
        if number == NONE:
            continue
        if shelf.place_of[target, lane] == NONE:
            shelf.place_of[target, lane], shelf.place_of[source, lane] = number, NONE
            shelf.places[number].story = target
        else:
            merged = merge(load(shelf, target, lane, rules), load(shelf, source, lane, rules), rules)
            drop(shelf, source, lane)
            store(shelf, target, lane, merged, rules)

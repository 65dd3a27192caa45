"""A round's turns, numbered from 0, with all that was said about them in the form that `stats` takes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agreement.queries.labels import goes_on
from agreement.stats.intervals import is_crowd
from agreement.stats.majority import NB
from agreement.stats.ratings import ANONYMOUS
from agreement.votes import members_of
from findings.columns import BROKEN, REMAINDER, SOUND, Columns
from findings.queries import Reading, Stage
from findings.stats.answers import NO_TURN, Answers
from findings.stats.stages import OneStage, TwoStages


@dataclass(frozen=True)
class Material:
    """The turns are those of the first stage or, with a model, of the whole corpus. They are in dialogue order."""

    reading: Reading
    clusters: dict[int, int]  # by dialogue id

    @cached_property
    def columns(self) -> Columns:
        version = self.reading.round.version
        return Columns(version.scheme, version.is_breakdown and not self.reading.source, bool(self.reading.source))

    @property
    def dialogue_ids(self) -> np.ndarray:
        return self._turns[:, 0]

    @property
    def turn_indexes(self) -> np.ndarray:
        return self._turns[:, 1]

    @property
    def turn_ids(self) -> np.ndarray:
        return self._turns[:, 2]

    @cached_property
    def dialogue(self) -> np.ndarray:
        """By turn, its dialogue's place in `reading.systems`."""
        return np.searchsorted(list(self.reading.systems), self.dialogue_ids)

    @cached_property
    def by_votes(self) -> OneStage:
        own, source = self.reading.own, self.reading.source
        answers = self._votes(own, self.columns.values(own.votes.ratings.members))
        if not source:
            return OneStage(answers)
        return self._two(self._votes(source, self.columns.source_values(~source.votes.ratings.members[:, NB])), answers)

    @property
    def judged(self) -> np.ndarray:
        return self.by_votes.answers.judged

    @cached_property
    def by_final_labels(self) -> OneStage:
        """In an error round, a turn broke down if it goes on to that round."""
        own, source = self.reading.own, self.reading.source
        answers = self._one_each(own.votes.turn_ids, own.final.sum(axis=1) > 0, self.columns.values(own.final))
        if not source:
            return OneStage(answers)
        judged = source.votes.ratings.voters > 0
        return self._two(
            self._one_each(source.votes.turn_ids, judged, self.columns.source_values(self._goes_on)), answers
        )

    @cached_property
    def settled(self) -> np.ndarray:
        ids = [stage.votes.turn_ids[stage.settled.any(axis=1)] for stage in self.reading.stages]
        return np.isin(self.turn_ids, np.concatenate(ids))

    @cached_property
    def by_model(self) -> Answers:
        """In an error round, its category counts only where its own first stage found a breakdown."""
        model, source = self.reading.model, self.reading.source
        assert model
        labelled, members = self._labels(model.own, self.reading.own)
        values = self.columns.values(members)
        if source:
            first_labelled, first = self._labels(model.of_source, source)
            broken = ~first[:, NB]
            labelled, values = first_labelled & (labelled | ~broken), values * broken[:, None]
            values += self.columns.source_values(broken)
        return self._one_each(self.turn_ids, labelled, values)

    @cached_property
    def _turns(self) -> np.ndarray:
        votes, model = self.reading.stages[0].votes, self.reading.model
        turns = np.column_stack([votes.dialogue_ids, votes.turn_indexes, votes.turn_ids])
        if model:
            # People may have judged turns that a round wouldn't ask about, such as openings. Those count only if the
            # model labelled their like in the rest of the corpus.
            labelled = np.isin(model.turns[:, 2], list(model.of_source or model.own))
            is_asked = np.isin(model.turns[:, 2], model.asked)
            if (labelled & ~is_asked & ~np.isin(model.turns[:, 0], votes.dialogue_ids)).any():
                is_asked |= labelled | np.isin(model.turns[:, 2], votes.turn_ids)
            turns = model.turns[is_asked]
        turns = turns[np.isin(turns[:, 0], list(self.reading.systems))]
        return turns[np.lexsort((turns[:, 1], turns[:, 0]))]

    @cached_property
    def _blank(self) -> Answers:
        cluster = np.array([self.clusters[id] for id in self.reading.systems], dtype=np.int64)[self.dialogue]
        follows = np.diff(self.dialogue_ids, prepend=-1) == 0
        nothing = np.empty(0, dtype=np.int64)
        previous = np.where(follows, np.arange(len(follows)) - 1, NO_TURN)
        return Answers(nothing, nothing, nothing, np.empty((0, 0)), cluster, previous)

    def _places(self, turn_ids: np.ndarray) -> np.ndarray:
        """Of each of these turns, or NO_TURN."""
        order = np.argsort(self.turn_ids)
        found = np.append(order, NO_TURN)[np.searchsorted(self.turn_ids[order], turn_ids)]
        return np.where(np.append(self.turn_ids, -1)[found] == turn_ids, found, NO_TURN)

    def _votes(self, stage: Stage, values: np.ndarray) -> Answers:
        ratings = stage.votes.ratings
        turn = self._places(stage.votes.turn_ids)[ratings.item]
        kept = stage.used & (turn != NO_TURN)
        worker = np.append(stage.worker_ids, ANONYMOUS)[ratings.annotator[kept]]
        crowd = is_crowd(ratings.annotators, stage.round.fixed_panel)
        return replace(
            self._blank, turn=turn[kept], annotator=worker, answer=ratings.answer[kept], values=values, is_crowd=crowd
        )

    def _one_each(self, turn_ids: np.ndarray, kept: np.ndarray, values: np.ndarray) -> Answers:
        places = self._places(turn_ids)
        rows = np.flatnonzero(kept & (places != NO_TURN))
        return replace(
            self._blank, turn=places[rows], annotator=np.full(len(rows), ANONYMOUS), answer=rows, values=values
        )

    def _labels(self, labels: dict[int, str], stage: Stage) -> tuple[np.ndarray, np.ndarray]:
        """By turn, whether it has a label, and that label's categories."""
        number = {label: index for index, label in enumerate(["", *set(labels.values())])}
        answer = np.array([number[labels.get(id, "")] for id in self.turn_ids.tolist()], dtype=np.int64)
        return answer > 0, members_of(stage.round.version.scheme.codes, list(number))[answer]

    @cached_property
    def _goes_on(self) -> np.ndarray:
        source = self.reading.source
        assert source
        return goes_on(source.votes.ratings.counts, source.settled, self.reading.round.target_rule)

    def _two(self, first: Answers, second: Answers) -> TwoStages:
        """A dialogue that the error round lacks, as when it is a sample, has the targets that it would have had."""
        own, source = self.reading.own.votes, self.reading.stages[0].votes
        unasked = self._goes_on & ~np.isin(source.dialogue_ids, own.dialogue_ids)
        is_target = np.isin(self.turn_ids, np.concatenate([own.turn_ids, source.turn_ids[unasked]]))
        return TwoStages(first, second, is_target, *map(self.columns.index, (BROKEN, SOUND, REMAINDER)))

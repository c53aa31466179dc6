"""A mind of your own. From the repository: hinterland run forest --mind examples.seeker:Seeker"""

import numpy as np

import hinterland as hl


class Seeker(hl.Mind):
    """Walks toward whichever third of its view looks likeliest, and after five walks goes home."""

    def decide(self, senses: hl.Senses, rng: np.random.Generator) -> hl.Decision:
        walks = self.notes["walks"] = self.notes.get("walks", 0) + 1
        if walks > 6:
            return hl.Decision(hl.Wait(60))
        if walks == 6:
            return hl.Decision(hl.GoTo("home"), say="That is far enough.")
        thirds = np.array_split(senses.view.rgb, 3, axis=1)
        question = f"My goal: {self.goal} Should I walk this way?"
        yes, no = np.transpose(
            self.model.score([hl.Prompt(third, question) for third in thirds], ["Yes", "No"])
        )
        column = (2 * int(np.argmax(yes - no)) + 1) * senses.view.rgb.shape[1] // 6
        depths = senses.view.depth[:, column]
        row = int(np.argmax(depths * (depths < 10)))  # the farthest thing within 10 m
        return hl.Decision(hl.GoTo(pixel=(column, row)))

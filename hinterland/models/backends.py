"""From a model's settings to something that answers. torch is imported only if it is needed."""

from hinterland.models.calls import Backend
from hinterland.models.interface import DEFAULT_EMBEDDER, SENTENCE_MODEL
from hinterland.models.settings import ModelSettings

EMBEDDER = ModelSettings(id=DEFAULT_EMBEDDER)
SENTENCES = ModelSettings(id=SENTENCE_MODEL)


def open_backend(settings: ModelSettings) -> Backend:
    """Local models are loaded once in a process."""
    if settings.server:
        from hinterland.models.served import ServedModel

        return ServedModel(settings)
    if settings is EMBEDDER:
        from hinterland.models.embedding import load_embedder

        return load_embedder(settings.id)
    if settings is SENTENCES:
        from hinterland.models.sentences import Sentences

        return Sentences()
    from hinterland.models.loading import load_model

    return load_model(settings.id)

"""The one configuration that TOML files, flags and Python all fill."""

from topictide.readers.settings import InputSettings
from topictide.settings import Settings
from topictide.stories.query.settings import QuerySettings
from topictide.stories.settings import StorySettings
from topictide.stories.subtopics.settings import SubtopicSettings
from topictide.stories.vectors.settings import VectorSettings
from topictide.text.settings import TextSettings
from topictide.topics.settings import TopicSettings


class SentimentSettings(Settings, frozen=True):
    enabled: bool = False
    column: str | None = None


class Config(Settings, frozen=True):
    window: str | None = None
    timezone: str = "UTC"
    input: InputSettings = InputSettings()
    text: TextSettings = TextSettings()
    topics: TopicSettings = TopicSettings()
    stories: StorySettings = StorySettings()
    vectors: VectorSettings = VectorSettings()
    subtopics: SubtopicSettings = SubtopicSettings()
    sentiment: SentimentSettings = SentimentSettings()
    query: QuerySettings = QuerySettings()

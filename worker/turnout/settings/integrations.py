"""Settings of the Claude Code hook and the Slack bridge."""

from pydantic import BaseModel, Field


class IntegrationSettings(BaseModel):
    server_url: str | None = Field(
        default=None, description="Where they find `turnout serve`; `server_port` on this machine if unset."
    )
    slack_agent_ids: tuple[str, ...] = Field(
        default=(), description="The user, bot or app ids that the agent posts as, besides the bridge's own."
    )
    slack_api_url: str = Field(
        default="https://slack.com/api/", pattern=r"^https?://", description="Slack's Web API."
    )

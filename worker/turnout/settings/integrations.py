"""Settings of the Claude Code hook and the Slack bridge."""

from pydantic import BaseModel, Field


class IntegrationSettings(BaseModel):
    server_url: str | None = Field(
        default=None, description="Where they find `turnout serve`; `server_port` on this machine if unset."
    )

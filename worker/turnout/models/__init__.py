"""The one seam to Claude. Only `provider` imports the SDK, and only once a provider is configured."""

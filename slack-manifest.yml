# The Slack app's manifest. docs/questions.md says how to create the app from it.
display_information:
  name: Callisto
  description: Answers questions about lineage, runs and why a number moved.

features:
  bot_user:
    display_name: callisto

oauth_config:
  scopes:
    bot:
      - app_mentions:read # only the messages that mention it
      - chat:write # its replies

settings:
  # For signed HTTP instead, make this false and add `request_url`.
  socket_mode_enabled: true
  event_subscriptions:
    # request_url: https://callisto.example.com/slack/events
    bot_events:
      - app_mention
  org_deploy_enabled: false
  token_rotation_enabled: false

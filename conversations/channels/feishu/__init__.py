"""The bot of a self-built app in Feishu or Lark, over a connection that this server opens."""

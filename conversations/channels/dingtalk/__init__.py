"""The robot of an internal app in DingTalk, over a connection that this server opens (Stream mode)."""

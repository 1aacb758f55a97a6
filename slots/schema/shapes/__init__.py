"""The shapes that a setting can have. Each is a subclass of `slots.schema.setting.Setting`."""

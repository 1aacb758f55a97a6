"""WeCom 智能机器人, over a connection that Slotsheet opens. It needs no public address."""

"""WeCom (企业微信): a self-built app for employees, 微信客服 for outside customers, and handoffs in a group."""

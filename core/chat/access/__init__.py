"""Who gets in: admission, invitations, one-time codes, and the passes and links that open the site."""

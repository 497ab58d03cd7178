"""Finding frames and tokens, and walking through them."""

"""How each kind of value crosses between processes, is compared, and is described."""

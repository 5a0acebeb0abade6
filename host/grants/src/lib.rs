//! What a guest may have, and the check of what it asks of the engine.

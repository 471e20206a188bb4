"""Public data for any city: where it is, how it is fetched and kept, and what is made of it."""

"""The signals that rank search results, a module for each, and how they are added up."""

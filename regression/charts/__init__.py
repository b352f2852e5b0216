"""Pictures of fits and runs. Each function returns a Plot; nothing here knows about Streamlit."""

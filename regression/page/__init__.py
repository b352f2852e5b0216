"""The Streamlit side: controls, each visitor's state, and a file for each tab."""

"""The dashboard's parts. No other part of the package imports Streamlit."""

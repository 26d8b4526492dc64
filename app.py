"""The dashboard's entry point: streamlit run app.py"""

from simlearn.ui.router import run

run()

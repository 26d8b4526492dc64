"""The dashboard's entry point: streamlit run app.py"""

import streamlit as st

if __name__ == "__main__":  # Streamlit runs this file for each page
    from simlearn.ui.shell.router import run

    run()
else:  # and imports it once before, for the server
    from simlearn.ui.shell.server import settings

    app = st.App(__file__, **settings())

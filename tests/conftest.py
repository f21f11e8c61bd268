import gc
import signal


def pytest_configure():
    """Tests started in the background would pass an ignored Ctrl-C on to the commands they start."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(50_000)  # as the command line does; full collections slow a long process down

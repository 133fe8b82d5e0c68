"""CL-PMI: convolutions and an LSTM over sequence and structure."""

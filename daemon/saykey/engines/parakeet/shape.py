"""The sizes of the network, which its graphs and the code that runs them must agree on."""

MEL_BINS = 128
# Samples in a mel frame, and mel frames in an encoded one, which makes that 80 ms.
HOP, SUBSAMPLING = 160, 8
FRAME_S = 0.08
# Position keys are stored for this many frames: 30 s.
MAX_FRAMES = 375
LAYERS, WIDTH, HEADS = 24, 1024, 8
PREDICTOR_LAYERS, PREDICTOR_WIDTH = 2, 640
# The joint scores each token, the blank, and then each number of frames to move on by, from 0.
BLANK = 8192

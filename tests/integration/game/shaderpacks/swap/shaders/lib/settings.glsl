#define GAIN 1.0 // [0.25 0.5 1.0]
#define MARKER_SIZE 2 // [2 4]
//#define INVERT
//#define BROKEN

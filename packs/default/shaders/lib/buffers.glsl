// The format and contents of each buffer. Their sizes are in shaders.properties.

/*
const int colortex0Format = RGBA16F;        // the scene, in linear light
const int colortex1Format = RGBA8;          // albedo and smoothness; later the tone mapped image
const int colortex2Format = RGB10_A2;       // normal and material
const int colortex3Format = RGBA8;          // block light, sky light, occlusion and emission
const int colortex4Format = R11F_G11F_B10F; // the opaque scene, for water to reflect and refract
const int colortex5Format = RGBA16F;        // the sky table
const int colortex6Format = RGBA16F;        // clouds, at half size
const int colortex7Format = R8;             // ambient occlusion, at half size
const int colortex8Format = R11F_G11F_B10F; // bloom, at a quarter size
const int colortex9Format = R11F_G11F_B10F; // bloom, at a sixteenth
const int colortex10Format = R11F_G11F_B10F; // bloom, at a sixty-fourth
*/

// Every texel that is read has been written in the same frame.
const bool colortex4Clear = false;
const bool colortex5Clear = false;
const bool colortex6Clear = false;
const bool colortex7Clear = false;
const bool colortex8Clear = false;
const bool colortex9Clear = false;
const bool colortex10Clear = false;

const bool shadowHardwareFiltering = true;
const int noiseTextureResolution = 256;
const float wetnessHalflife = 300.0;
const float drynessHalflife = 60.0;

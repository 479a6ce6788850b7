// The sky lookup table: a small panorama of the clear sky, which prepare.fsh computes once per frame.
//
// Row 0 stores the scene's light colours. In the other rows, y is the elevation from the horizon to the zenith, and x
// is the azimuth from the sun to the opposite direction.

const vec2 SKY_TABLE_SIZE = vec2(64.0, 64.0);
const int TABLE_DIRECT_LIGHT = 0;
const int TABLE_AMBIENT_LIGHT = 1;
const int TABLE_CLOUD_LIGHT = 2;

uniform sampler2D colortex5;

vec2 getSunAzimuth() {
    return normalize(sunDirection.xz + 1e-5);
}

// Square roots give more texels to the horizon and to the sun's side, where the colour changes fastest.
vec3 getSkyTableDirection(vec2 texel) {
    vec2 tableCoord = (texel - vec2(0.5, 1.5)) / (SKY_TABLE_SIZE - vec2(1.0, 2.0));
    float height = square(tableCoord.y);
    float cosine = 1.0 - 2.0 * square(tableCoord.x);
    vec2 azimuth = getSunAzimuth();
    vec2 horizontal = azimuth * cosine + vec2(-azimuth.y, azimuth.x) * sqrt(saturate(1.0 - square(cosine)));
    horizontal *= sqrt(saturate(1.0 - square(height)));
    return vec3(horizontal.x, height, horizontal.y);
}

// Below the horizon this returns the horizon's colour, into which distant terrain fades.
vec3 sampleSkyTable(vec3 direction) {
    float cosine = dot(normalize(direction.xz + 1e-5), getSunAzimuth());
    vec2 tableCoord = sqrt(clamp(vec2(0.5 - 0.5 * cosine, direction.y), 0.0, 1.0));
    vec2 texel = tableCoord * (SKY_TABLE_SIZE - vec2(1.0, 2.0)) + vec2(0.5, 1.5);
    return textureLod(colortex5, texel / SKY_TABLE_SIZE, 0.0).rgb;
}

vec3 getTableColor(int index) {
    return texelFetch(colortex5, ivec2(index, 0), 0).rgb;
}

// Vertex animation of foliage, shared by the camera and shadow programs.

in vec2 mc_Entity;
in vec2 mc_midTexCoord;

int getBlockId() {
    return int(mc_Entity.x + 0.5);
}

// Returns the wind displacement at `world`: a high frequency flutter, modulated by slow gusts.
vec3 getWindOffset(vec3 world) {
    float time = frameTimeCounter;
    float gust = 0.6 + 0.4 * sin(time * 0.7 + dot(world.xz, vec2(0.11, 0.07)));
    vec3 flutter = sin(time * vec3(1.9, 2.6, 1.5) + world.xyz * 0.9 + world.zxx * 0.6 + world.yzy * 0.4);
    return flutter * vec3(1.0, 0.35, 0.8) * gust * WIND * (1.0 + rainStrength);
}

vec3 applyWind(vec3 position) {
    #ifdef WAVING_PLANTS
        int block = getBlockId();
        // Only a plant's upper vertices move. Their texture coordinate is above the tile's centre.
        float isUpperVertex = float(gl_MultiTexCoord0.y < mc_midTexCoord.y);
        float amplitude = 0.0;
        if (block == BLOCK_LEAVES) amplitude = 0.035;
        if (block == BLOCK_PLANT) amplitude = 0.09 * isUpperVertex;
        if (block == BLOCK_PLANT_TOP) amplitude = 0.09 + 0.07 * isUpperVertex;
        if (amplitude > 0.0) position += getWindOffset(position + cameraPosition) * amplitude;
    #endif
    return position;
}

// Downsamples SOURCE to a quarter of its width and height, with a tent filter.

uniform sampler2D SOURCE;

in vec2 uv;
layout(location = 0) out vec4 outColor;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(SOURCE, 0));
    vec3 sum = vec3(0.0);
    // Each bilinear sample averages four texels, so the 16 samples cover 8 by 8 texels.
    for (int y = -3; y <= 3; y += 2) {
        for (int x = -3; x <= 3; x += 2) {
            sum += textureLod(SOURCE, uv + vec2(x, y) * texel, 0.0).rgb * float((4 - abs(x)) * (4 - abs(y)));
        }
    }
    outColor = vec4(sum / 64.0, 1.0);
}

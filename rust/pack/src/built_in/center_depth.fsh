#version 120

uniform sampler2D depthtex2;
uniform sampler2D iris_centerDepthSmooth;
uniform float frameTime;

const float TICKS_PER_SECOND = 20.0;

void main() {
    float currentDepth = texture2D(depthtex2, vec2(0.5)).r;
    float previousDepth = texture2D(iris_centerDepthSmooth, vec2(0.5)).r;
    float decay = exp2(-frameTime * TICKS_PER_SECOND / max(HALF_LIFE, 1e-6));
    // The buffer is initialized to zero, which means that there is no previous depth.
    gl_FragColor = vec4(previousDepth > 0.0 ? mix(currentDepth, previousDepth, decay) : currentDepth);
}

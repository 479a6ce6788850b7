// The outputs of geometry.vsh. VARYING is `out` in the vertex stage and `in` in the fragment stage.

VARYING vec4 tint;      // on terrain, alpha is the occlusion
VARYING vec4 uvAndLight; // the texture coordinate; block light and sky light in 0..1
VARYING vec3 position;
VARYING vec3 faceNormal;
VARYING vec4 tangent;
flat VARYING int block;

// Plays an exported file, and prints what is seen. Reads {model, clips, name, times} as JSON from standard input.
import { readFileSync } from "node:fs";
import { VRM, VRMExpression, VRMExpressionManager, VRMExpressionPresetName, VRMHumanBoneParentMap, VRMHumanoid, VRMLookAt } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin, VRMLookAtQuaternionProxy } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import { AnimationMixer, Group, LoopOnce, Texture, TextureLoader, Vector3 } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

globalThis.self = globalThis.window = globalThis;
TextureLoader.prototype.load = (_, done) => { const blank = new Texture(); done?.(blank); return blank; };
const complaints = [];
console.warn = (...words) => complaints.push(words.join(" "));

async function load(path) {
  const bytes = new Uint8Array(readFileSync(path));
  if (path.endsWith(".fbx")) {
    const model = new FBXLoader().parse(bytes.buffer, "");
    const scene = new Group().add(model);
    scene.scale.setScalar(0.01);
    return { scene, animations: model.animations };
  }
  const report = await validator.validateBytes(bytes, { maxIssues: 0 });
  complaints.push(...report.issues.messages.filter((each) => each.severity === 0).map((each) => `${each.code} ${each.pointer}`));
  return new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser)).parseAsync(bytes.buffer, "");
}

function played(root, clip, times, look) {
  const mixer = new AnimationMixer(root);
  const action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  return times.map((time) => {
    action.reset().play();
    mixer.setTime(time);
    return look();
  });
}

// In Blender's axes.
function vertices(scene) {
  const found = [];
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    for (let index = 0; mesh.isMesh && index < mesh.geometry.attributes.position.count; index++) {
      const { x, y, z } = mesh.localToWorld(mesh.getVertexPosition(index, new Vector3()));
      found.push([x, -z, y]);
    }
  });
  return found;
}

function avatar() {
  const scene = new Group();
  const bones = Object.fromEntries(Object.keys(VRMHumanBoneParentMap).map((name) => [name, { node: new Group() }]));
  for (const [name, parent] of Object.entries(VRMHumanBoneParentMap)) {
    bones[name].node.name = name;
    bones[name].node.position.y = 0.2;
    (bones[parent]?.node ?? scene).add(bones[name].node);
  }
  const humanoid = new VRMHumanoid(bones);
  const expressionManager = new VRMExpressionManager();
  for (const name of Object.values(VRMExpressionPresetName)) {
    expressionManager.registerExpression(new VRMExpression(name));
  }
  const lookAt = new VRMLookAt(humanoid, { applyYawPitch() {} });
  const gaze = new VRMLookAtQuaternionProxy(lookAt);
  gaze.name = "gaze";
  scene.add(humanoid.normalizedHumanBonesRoot, gaze, ...expressionManager.expressions);
  return new VRM({ scene, humanoid, expressionManager, lookAt, meta: { metaVersion: "1" } });
}

// Angles are degrees to the left and up.
function face(vrm) {
  vrm.update(0);
  const head = vrm.humanoid.getRawBoneNode("head");
  const { x, y, z } = head.getWorldDirection(new Vector3());
  return {
    ...Object.fromEntries(vrm.expressionManager.expressions.map((each) => [each.expressionName, each.weight])),
    head: [Math.atan2(x, z), Math.asin(y)].map((angle) => (angle * 180) / Math.PI),
    top: new Vector3(0, 1, 0).transformDirection(head.matrixWorld).x,
    gaze: [vrm.lookAt.yaw, -vrm.lookAt.pitch],
  };
}

const { model, clips, name, times } = JSON.parse(readFileSync(0));
const loaded = await load(model);
let clip, seen;
if (model.endsWith(".vrma")) {
  const vrm = avatar();
  clip = createVRMAnimationClip(loaded.userData.vrmAnimations[0], vrm);
  seen = played(vrm.scene, clip, times, () => face(vrm));
} else {
  clip = (clips ? await load(clips) : loaded).animations.find((each) => each.name === name);
  seen = played(loaded.scene, clip, times, () => vertices(loaded.scene));
}
console.log(JSON.stringify({ complaints, length: clip.duration, tracks: clip.tracks.map((each) => each.name), seen }));

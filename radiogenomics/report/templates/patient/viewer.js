const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const inflated = (base64) =>
  new Response(new Blob([bytes(base64)]).stream().pipeThrough(new DecompressionStream("gzip")));
const readVolume = async (base64, options) =>
  niivue.NVImage.loadFromUrl({ url: await inflated(base64).arrayBuffer(), name: "volume.nii", ...options });

// A sheet holds the slices side by side. JPEG rings around the brain, so the mask is applied once more.
async function readScan(base64, mask, [, width, height, count]) {
  const sheet = await createImageBitmap(new Blob([bytes(base64)], { type: "image/jpeg" }));
  const context = Object.assign(document.createElement("canvas"), { width: sheet.width, height: sheet.height })
    .getContext("2d", { willReadFrequently: true });
  context.drawImage(sheet, 0, 0);
  const across = sheet.width / width;
  const voxels = new Uint8Array(mask.length);
  for (let slice = 0, voxel = 0; slice < count; slice++) {
    const tile = context.getImageData((slice % across) * width, Math.floor(slice / across) * height, width, height).data;
    for (let pixel = 0; pixel < tile.length; pixel += 4, voxel++) voxels[voxel] = mask[voxel] && tile[pixel];
  }
  return voxels;
}

async function readOverlay({ nifti, legend }) {
  const volume = await readVolume(nifti);
  const colours = [[0, 0, 0], ...Object.values(legend).map(([, colour]) => colour)];
  const [R, G, B] = [0, 1, 2].map((channel) => colours.map((colour) => colour[channel]));
  volume.setColormapLabel({ R, G, B, I: [0, ...Object.keys(legend).map(Number)] });
  return volume;
}

async function start() {
  const data = JSON.parse(document.getElementById("data").textContent);
  const library = document.createElement("script");
  library.textContent = await inflated(data.niivue).text();
  document.head.append(library);

  const background = await readVolume(data.brain, { colormap: "gray", cal_min: 0, cal_max: 255 });
  const mask = background.img;
  const [scans, overlays] = [[], []];
  const viewer = new niivue.Niivue({
    logLevel: "error",
    isRadiologicalConvention: true,
    sagittalNoseLeft: true,
    showAllOrientationMarkers: true,
    fontColor: [1, 1, 1, 1],
    crosshairColor: [0.75, 0.75, 0.75, 1],
    crosshairWidth: 1,
    crosshairWidthUnit: "mm",
    crosshairGap: 12,
    isOrientCube: true,
    multiplanarLayout: 2, // a grid
    multiplanarShowRender: 1, // always
    multiplanarPadPixels: 8,
    dragMode: 3, // the right button pans and zooms
    dragAndDropEnabled: false,
    loadingText: "",
  });
  const form = document.getElementById("switches");
  const planes = {
    All: viewer.sliceTypeMultiplanar,
    Axial: viewer.sliceTypeAxial,
    Coronal: viewer.sliceTypeCoronal,
    Sagittal: viewer.sliceTypeSagittal,
    "3D": viewer.sliceTypeRender,
  };

  // Volumes are decoded when they are first shown.
  async function show() {
    document.body.dataset.viewer = "busy";
    const choice = new FormData(form);
    const scan = choice.get("scan");
    background.img = scans[scan] ??= await readScan(data.scans[scan], mask, background.hdr.dims);
    const shown = [];
    for (const [index, overlay] of data.overlays.entries()) {
      const wanted = choice.has(`overlay-${index}`);
      document.getElementById(`legend-${index}`).hidden = !wanted;
      if (!wanted) continue;
      overlays[index] ??= Object.assign(await readOverlay(overlay), { opacity: overlay.opacity, legend: overlay.legend });
      shown.unshift(overlays[index]); // the tumour is drawn last
    }
    Object.assign(viewer, { volumes: [background, ...shown], back: background, overlays: shown });
    viewer.opts.sliceType = planes[choice.get("plane")];
    viewer.updateGLVolume();
    document.body.dataset.viewer = "ready";
  }

  function recentre() {
    viewer.scene.crosshairPos = viewer.mm2frac(data.centre, 0, true);
    // The 3D view looks from the tumour's side.
    Object.assign(viewer.scene, { renderAzimuth: viewer.scene.crosshairPos[0] < 0.5 ? 110 : 250, renderElevation: 15 });
    viewer.scene.pan2Dxyzmm = [0, 0, 0, 1];
    viewer.drawScene();
    viewer.createOnLocationChange();
  }

  viewer.onLocationChange = ({ values }) => {
    const names = values.map(({ value }, index) => viewer.volumes[index].legend?.[value]?.[0]).filter(Boolean);
    document.getElementById("here").textContent = names.length ? `At the cross: ${names.reverse().join("; ")}.` : "";
  };
  document.getElementById("viewer").hidden = false;
  await viewer.attachToCanvas(document.querySelector("#screen canvas"));
  let pending = show();
  await pending;
  recentre();
  form.addEventListener("change", () => (pending = pending.then(show)));
  document.getElementById("recentre").addEventListener("click", recentre);
  window.viewer = viewer;
}

function fallBack() {
  document.getElementById("viewer").hidden = true;
  document.body.dataset.viewer = "stills";
}

if (document.createElement("canvas").getContext("webgl2")) {
  start().catch((error) => {
    fallBack();
    console.error(error);
  });
} else {
  fallBack();
}

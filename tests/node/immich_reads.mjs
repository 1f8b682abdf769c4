// Prints what Immich would show for each [photo, sidecar or null] on standard input. It follows the rules of Immich's
// metadata service and the options that it gives to ExifTool.
import { readFileSync } from "node:fs";
import { DefaultReadTaskOptions, ExifDateTime, ExifTool } from "exiftool-vendored";

const DATES = [
  "SubSecDateTimeOriginal", "SubSecCreateDate", "DateTimeOriginal", "CreationDate", "CreateDate", "MediaCreateDate",
  "DateTimeCreated", "GPSDateTime", "DateTimeUTC", "SonyDateTime2", "SourceImageCreateTime",
];
const AS_THEY_ARE = [
  "GPSLatitude", "GPSLongitude", "ImageSize", "ImageWidth", "ImageHeight", "Orientation", "ProjectionType", "BitsPerSample",
  "ColorSpace", "Make", "Model", "ISO", "RecommendedExposureIndex", "ExposureTime", "FNumber", "FocalLength",
  "ProfileDescription", "ContentIdentifier", "MediaGroupUUID", "BurstID", "MotionPhoto", "MicroVideo", "RegionInfo",
];
const exiftool = new ExifTool({
  defaultVideosToUTC: true,
  backfillTimezones: true,
  inferTimezoneFromDatestamps: true,
  inferTimezoneFromTimeStamp: true,
  useMWG: true,
  geolocation: true,
  numericTags: [...DefaultReadTaskOptions.numericTags, "FocalLength", "FileSize"],
  maxProcs: 1,
});

const asDate = (value) => (typeof value === "string" ? ExifDateTime.fromEXIF(value) : value);
const dateOf = (tags) => DATES.map((name) => asDate(tags[name])).find((date) => date instanceof ExifDateTime);

function merged(photo, sidecar) {
  const hidden = dateOf(sidecar) ? [...DATES, "zone", "tz", "zoneSource"] : [];
  return { ...Object.fromEntries(Object.entries(photo).filter(([name]) => !hidden.includes(name))), ...sidecar };
}

function tagsOf({ TagsList, HierarchicalSubject, Keywords }) {
  const swapped = (tag) => String(tag).replace(/[|/]/g, (sign) => (sign === "|" ? "/" : "|"));
  return (TagsList ?? HierarchicalSubject?.map(swapped) ?? [Keywords ?? []].flat()).map(String).sort();
}

function shown(tags) {
  return {
    date: dateOf(tags)?.toISOString(),
    zone: tags.zone ?? tags.tz,
    description: String(tags.ImageDescription || tags.Description || "").trim(),
    rating: tags.Rating || null,
    lens: tags.LensID ?? tags.LensType ?? tags.LensSpec ?? tags.LensModel,
    tags: tagsOf(tags),
    ...Object.fromEntries(AS_THEY_ARE.map((name) => [name, tags[name]])),
  };
}

const photos = new Map();
const results = [];
for (const [photo, sidecar] of JSON.parse(readFileSync(0, "utf8"))) {
  if (!photos.has(photo)) photos.set(photo, await exiftool.read(photo).catch(() => ({})));
  results.push(shown(merged(photos.get(photo), sidecar ? await exiftool.read(sidecar) : {})));
}
await exiftool.end();
console.log(JSON.stringify(results));
